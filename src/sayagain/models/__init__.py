"""The caller and the recognizer: parameters, compiled tables and likelihoods."""
