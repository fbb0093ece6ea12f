# The litellm.proxy package. The evaluator runs this file; no real Python does.
import litellm.proxy.proxy_server as proxy_server
