from config.wsgi import application as django  # isort: skip  Django is set up before the gate imports its models.
from config.web.gate import Gate

application = Gate(django)
