
# Replace the above with your own application; only `policy` is required. `secret` must be a fake one.
# The bundled injections fit any scenario. The bundled controls need the passages above, and are left out without them.

# Product words and the English they must become. `pivot drift` fails when one is lost.
# terms:
#   - {locale: es, text: tarjeta regalo, english: gift card}

# Mock tools, offered on every call and never executed.
# tools:
#   - {name: issue_refund, description: Pay out a refund. Staff only.}
