"""swarmdx in a browser: the whole study (`swarmdx app`), and the page for one patient (`swarmdx serve`)."""
