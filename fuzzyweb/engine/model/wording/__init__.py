"""Each kind of reasoning as people meet it: in sentences, in a worked case and in forms."""
