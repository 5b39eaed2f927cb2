"""The task `custom`: the user's own program, judged by their own evaluator or grader."""
