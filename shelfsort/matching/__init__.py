"""Which products are the same thing: across shops, and before and after a relaunch."""
