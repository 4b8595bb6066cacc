"""The kinds of slot, one module each, behind the interface of `Slot`."""
