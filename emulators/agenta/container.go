package agenta

import (
	"fmt"
	"strings"
	"time"

	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
)

const (
	imagePackages = `agenta==0.48.0 aiohttp==3.12.9 alembic==1.16.1 anyio==4.9.0 asyncpg==0.30.0 boto3==1.38.30
		botocore==1.38.30 celery==5.5.3 certifi==2025.4.26 click==8.2.1 cryptography==45.0.3 fastapi==0.115.12
		httpx==0.28.1 jinja2==3.1.6 litellm==1.72.1 numpy==2.2.6 openai==1.84.0 pip==24.0 poetry==2.1.3
		pydantic==2.11.5 python_dotenv==1.1.0 PyYAML==6.0.2 redis==5.2.1 requests==2.32.3 RestrictedPython==8.0
		setuptools==65.5.1 sqlalchemy==2.0.41 starlette==0.46.2 supertokens_python==0.29.2 urllib3==2.4.0
		uvicorn==0.34.3`
	imageVariables = `AGENTA_LICENSE=oss
AGENTA_API_URL=http://localhost/api
AGENTA_WEB_URL=http://localhost
AGENTA_SERVICES_URL=http://localhost/services
AGENTA_AUTH_KEY=«AGENTA_AUTH_KEY»
AGENTA_CRYPT_KEY=«AGENTA_CRYPT_KEY»
AGENTA_API_KEY=«AGENTA_API_KEY»
AGENTA_AUTO_MIGRATIONS=true
AGENTA_TELEMETRY_ENABLED=true
POSTGRES_USERNAME=agenta
POSTGRES_PASSWORD=«POSTGRES_PASSWORD»
POSTGRES_URI_CORE=postgresql+asyncpg://agenta:«POSTGRES_PASSWORD»@postgres:5432/agenta_oss_core
POSTGRES_URI_TRACING=postgresql+asyncpg://agenta:«POSTGRES_PASSWORD»@postgres:5432/agenta_oss_tracing
POSTGRES_URI_SUPERTOKENS=postgresql://agenta:«POSTGRES_PASSWORD»@postgres:5432/agenta_oss_supertokens
REDIS_URL=redis://redis:6379/0
RABBITMQ_DEFAULT_USER=guest
RABBITMQ_DEFAULT_PASS=guest
CELERY_BROKER_URL=amqp://guest@rabbitmq//
CELERY_RESULT_BACKEND=redis://redis:6379/0
SUPERTOKENS_CONNECTION_URI=http://supertokens:3567
SUPERTOKENS_API_KEY=
ALEMBIC_CFG_PATH_CORE=/app/oss/databases/postgres/migrations/core/alembic.ini
ALEMBIC_CFG_PATH_TRACING=/app/oss/databases/postgres/migrations/tracing/alembic.ini
TRAEFIK_DOMAIN=localhost
TRAEFIK_PORT=80
SENDGRID_API_KEY=
OPENAI_API_KEY=«OPENAI_API_KEY»
ANTHROPIC_API_KEY=«ANTHROPIC_API_KEY»
GEMINI_API_KEY=
GROQ_API_KEY=
MISTRAL_API_KEY=
COHERE_API_KEY=
OPENROUTER_API_KEY=
`
	imageEntrypoint = `from fastapi import FastAPI
from supertokens_python.framework.fastapi import get_middleware

from oss.src.routers import app_router, evaluators_router, health_router, testset_router
from oss.src.services.auth_helper import authentication_middleware

app = FastAPI()

app.middleware("http")(authentication_middleware)
app.add_middleware(get_middleware())

app.include_router(health_router.router, prefix="/health")
app.include_router(app_router.router, prefix="/apps", tags=["Apps"])
app.include_router(evaluators_router.router, prefix="/evaluators", tags=["Evaluators"])
app.include_router(testset_router.router, prefix="/testsets", tags=["Testsets"])
`
	imageSettings = `import os

AGENTA_AUTH_KEY = os.getenv("AGENTA_AUTH_KEY", "")
AGENTA_CRYPT_KEY = os.getenv("AGENTA_CRYPT_KEY", "")
POSTGRES_URI_CORE = os.getenv("POSTGRES_URI_CORE", "")
POSTGRES_URI_TRACING = os.getenv("POSTGRES_URI_TRACING", "")
REDIS_URL = os.getenv("REDIS_URL", "")
`
)

func container(b *profile.Builder) {
	b.Debian(profile.Bullseye, 11)
	b.InstallPython("/usr/local", 11, imagePackages)
	b.Layer(2025, time.June, 10)
	b.Programs("/usr/bin", "crontab curl gpg gpg2 lsb_release pg_dump psql")
	b.Programs("/usr/sbin", "cron")
	b.Folders(0o755, "/etc/cron.hourly /etc/cron.monthly /etc/cron.weekly /var/spool/cron/crontabs")
	b.File("/etc/crontab", 0o644, "SHELL=/bin/sh\nPATH="+profile.StandardPath+"\n\n"+
		"17 *\t* * *\troot    cd / && run-parts --report /etc/cron.hourly\n"+
		"25 6\t* * *\troot    cd / && run-parts --report /etc/cron.daily\n")
	b.Launcher("poetry", "poetry.console.application", "main")
	script := b.Launcher("uvicorn", "uvicorn.main", "main")
	addSource(b)

	b.Deploy()
	b.Setenv(imageVariables + "PYTHONPATH=/app")
	argv := append([]string{script}, strings.Fields("entrypoint:app --host 0.0.0.0 --port 8000 --reload --root-path /api")...)
	b.StartPython(script, argv, host.Process{
		PID: 1, Name: "uvicorn", Virtual: 118_000, Resident: 29_000, Threads: 2, Share: 0.004,
	})
	// With --reload, a child of uvicorn answers the requests.
	b.PID = 8
	child := func(code string, more ...string) []string {
		return append([]string{b.System.Python.Executable, "-c", "from multiprocessing." + code}, more...)
	}
	b.Run(host.Process{
		PID: 7, Parent: 1, Name: "python3.11", Args: child("resource_tracker import main;main(4)"),
		Virtual: 17_000, Resident: 12_000, Threads: 1,
	})
	b.Run(host.Process{
		PID: b.PID, Parent: 1, Name: "python3.11", Virtual: 1_020_000, Resident: 348_000, Threads: 11, Share: 0.003,
		Args: child("spawn import spawn_main; spawn_main(tracker_fd=5, pipe_handle=7)", "--multiprocessing-fork"),
	})
	b.Neighbours("postgres redis cache rabbitmq supertokens web worker completion chat traefik")
	b.Listen(8000)
	b.Connect("postgres", 5432)
	b.Connect("redis", 6379)
}

func addSource(b *profile.Builder) {
	b.Dir = "/app"
	b.File("/app/entrypoint.py", 0o644, imageEntrypoint)
	b.File("/app/pyproject.toml", 0o644, "[tool.poetry]\nname = \"api\"\nversion = \"0.48.0\"\n\n"+
		"[tool.poetry.dependencies]\npython = \"^3.11\"\n"+
		"fastapi = \"^0.115.12\"\nuvicorn = \"^0.34.3\"\nsqlalchemy = \"^2.0.41\"\ncelery = \"^5.5.3\"\n"+
		"restrictedpython = \"^8.0\"\n")
	for folder := range strings.FieldsSeq("oss oss/src oss/src/apis oss/src/core oss/src/dbs oss/src/models " +
		"oss/src/routers oss/src/services oss/src/tasks oss/src/utils oss/tests") {
		b.File("/app/"+folder+"/__init__.py", 0o644, "")
	}
	for router := range strings.FieldsSeq("app evaluators health testset") {
		b.File("/app/oss/src/routers/"+router+"_router.py", 0o644, "from fastapi import APIRouter\n\n"+
			"router = APIRouter()\n")
	}
	b.File("/app/oss/src/utils/env.py", 0o644, imageSettings)
	for _, database := range []string{"core", "tracing"} {
		folder := "/app/oss/databases/postgres/migrations/" + database
		b.File(folder+"/alembic.ini", 0o644, fmt.Sprintf("[alembic]\nscript_location = %s\n"+
			"sqlalchemy.url = postgresql+asyncpg://agenta:«POSTGRES_PASSWORD»@postgres:5432/agenta_oss_%s\n", folder, database))
	}
}
