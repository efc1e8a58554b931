"""The program that runs the graph: its interface, its graphs and its jobs."""
