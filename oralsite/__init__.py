"""The ground floor: settings, the command line, projects, jobs, files and backups."""
