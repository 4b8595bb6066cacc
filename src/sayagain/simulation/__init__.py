"""Sampling calls from the models, one file a factor of Pietquin and Dutoit's eq. 5."""
