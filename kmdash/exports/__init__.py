"""Downloads, made from the same stories as the screen."""
