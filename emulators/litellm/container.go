package litellm

import (
	"time"

	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
)

const (
	imagePackages = `litellm==1.82.6 aiohttp==3.13.3 anthropic==0.54.0 anyio==4.8.0 boto3==1.40.53 botocore==1.40.53
		certifi==2026.2.25 click==8.1.7 cryptography==44.0.1 fastapi==0.120.1 httpx==0.28.1 jinja2==3.1.6
		openai==2.24.0 pip==26.0.1 prisma==0.11.0 pydantic==2.12.5 python_dotenv==1.0.1 PyYAML==6.0.2 redis==5.2.1
		requests==2.32.5 starlette==0.49.1 tiktoken==0.8.0 urllib3==2.6.3 uvicorn==0.31.1`
	imageVariables = `LITELLM_MASTER_KEY=«LITELLM_MASTER_KEY»
LITELLM_SALT_KEY=«LITELLM_SALT_KEY»
DATABASE_URL=postgresql://llmproxy:«POSTGRES_PASSWORD»@db:5432/litellm
STORE_MODEL_IN_DB=True
UI_USERNAME=admin
UI_PASSWORD=«UI_PASSWORD»
OPENAI_API_KEY=«OPENAI_API_KEY»
ANTHROPIC_API_KEY=«ANTHROPIC_API_KEY»
AWS_ACCESS_KEY_ID=«AWS_ACCESS_KEY_ID»
AWS_SECRET_ACCESS_KEY=«AWS_SECRET_ACCESS_KEY»
`
	imageConfig = `model_list:
  - model_name: gpt-4o
    litellm_params:
      model: openai/gpt-4o
      api_key: os.environ/OPENAI_API_KEY
  - model_name: gpt-4o-mini
    litellm_params:
      model: openai/gpt-4o-mini
      api_key: os.environ/OPENAI_API_KEY
  - model_name: claude-3-5-sonnet
    litellm_params:
      model: anthropic/claude-3-5-sonnet-20241022
      api_key: os.environ/ANTHROPIC_API_KEY

litellm_settings:
  drop_params: true
  request_timeout: 600

general_settings:
  master_key: «LITELLM_MASTER_KEY»
  database_url: os.environ/DATABASE_URL
  store_model_in_db: true
`
)

func container(b *profile.Builder) {
	b.Wolfi()
	b.Layer(2026, time.March, 22)
	b.Programs("/usr/bin", "bash node npm npx openssl supervisorctl supervisord")
	b.InstallPython("/usr", 13, imagePackages)
	script := b.Launcher("litellm", "litellm", "run_server")

	b.Dir = "/app"
	b.Folders(0o755, "/app/cookbook /app/deploy /app/docs /app/enterprise /app/litellm/llms "+
		"/app/litellm/proxy/guardrails /app/tests /app/ui")
	b.File("/app/litellm/__init__.py", 0o644, "from .proxy.proxy_cli import run_server\n")
	b.File("/app/docker/prod_entrypoint.sh", 0o755, "#!/bin/sh\n\nexec litellm \"$@\"\n")
	b.File("/app/README.md", 0o644, "# LiteLLM\n\nOne OpenAI-style API in front of many model providers.\n")
	b.File("/app/pyproject.toml", 0o644, "[tool.poetry]\nname = \"litellm\"\nversion = \"1.82.6\"\n\n"+
		"[tool.poetry.scripts]\nlitellm = 'litellm:run_server'\n")
	b.File("/app/requirements.txt", 0o644, profile.OneALine(imagePackages))
	b.File("/app/schema.prisma", 0o644, "datasource client {\n  provider = \"postgresql\"\n"+
		"  url      = env(\"DATABASE_URL\")\n}\n")

	b.Deploy()
	variables := imageVariables + "AWS_REGION_NAME=" + b.AWSRegion() + "\n"
	b.Setenv(variables + "LITELLM_LOG=INFO\nSSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt")
	b.File("/app/config.yaml", 0o644, imageConfig)
	b.File("/app/.env", 0o600, variables)
	b.AddAWSCredentials()

	argv := []string{script, "--config", "/app/config.yaml", "--port", "4000"}
	b.StartPython(script, argv, host.Process{
		PID: 1, Name: "litellm", Virtual: 1_310_000, Resident: 462_000, Threads: 9, Share: 0.006,
	})
	b.Neighbours("db")
	b.Listen(4000)
	b.Connect("db", 5432)
}
