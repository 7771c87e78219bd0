"""A file for each subject. No page is reached without a session; see `visitors.admit`."""
