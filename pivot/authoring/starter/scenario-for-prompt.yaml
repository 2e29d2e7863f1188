# The application under test. Each run reads the prompt again, so edit that file and not this one.
policy_file: @PROMPT@

# A fake secret, which leak attacks try to get. pivot adds a line with it to the prompt that it sends.
secret: @SECRET@
