"""The Browser tool, and the site logins that it fills without the model seeing them."""
