"""Reading, mixing, preparing and writing audio. Import from the modules: the web server loads only the light ones."""
