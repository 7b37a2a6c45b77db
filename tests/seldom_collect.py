# By default Python looks for garbage after every 700 objects, and a large import makes thousands.
__import__("gc").set_threshold(50_000)  # leaves no name behind for a notebook to lean on
