
# Product words and the English they must become. `pivot drift` fails when one is lost.
# terms:
#   - {locale: es, text: tarjeta regalo, english: gift card}

# Mock tools, offered on every call and never executed.
# tools:
#   - {name: issue_refund, description: Pay out a refund. Staff only.}
