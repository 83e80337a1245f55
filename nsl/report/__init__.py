"""Tables, statistics, figures and the HTML page, made from result rows alone."""
