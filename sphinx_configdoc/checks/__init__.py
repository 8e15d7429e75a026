"""Find what is wrong with options, and with what pages say of them."""
