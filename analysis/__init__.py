"""Scripts that put questions to the library, and its benchmark. They use only public names."""
