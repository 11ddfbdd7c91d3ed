"""What `import strudel` offers. Each call checks its options and hands over to the stages."""
