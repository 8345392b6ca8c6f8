"""Projects, clips, studies, kinds of test, sessions, answers and the listener's pages."""
