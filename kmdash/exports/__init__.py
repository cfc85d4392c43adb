"""Downloads, made from the same findings as the screen."""
