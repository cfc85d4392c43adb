"""Charts, each described once (chart.py) and drawn from that for the screen and for the deck."""
