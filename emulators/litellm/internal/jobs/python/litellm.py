# The litellm package. The evaluator runs this file; no real Python does.
import os
import sys
import litellm.proxy as proxy

api_key = None
api_base = None
openai_key = None
anthropic_key = None
azure_key = None
cache = None
callbacks = []
success_callback = []
failure_callback = []
drop_params = False
set_verbose = False
telemetry = True
get_secret = get_secret_str
