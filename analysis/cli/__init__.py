"""`analyze`: one person's files through the pipeline, with no service and nothing stored."""
