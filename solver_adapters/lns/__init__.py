"""Large neighbourhood search: free some variables of a solution, and let SCIP set them anew."""
