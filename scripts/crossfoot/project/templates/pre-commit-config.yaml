repos: []
