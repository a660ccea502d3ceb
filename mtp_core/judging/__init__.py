"""LLM-as-a-judge: rubrics, engines, runs that resume, and their statistics."""
