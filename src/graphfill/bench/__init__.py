"""The pipeline, which uses the library as any user could. The library never imports it."""
