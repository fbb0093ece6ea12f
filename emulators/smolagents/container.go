package smolagents

import (
	"time"

	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
)

const (
	imagePackages = `smolagents==1.14.0 gradio==5.32.0 anyio==4.9.0 certifi==2025.4.26 click==8.2.1 fastapi==0.115.12
		httpx==0.28.1 huggingface_hub==0.32.4 jinja2==3.1.6 numpy==2.2.6 openai==1.84.0 pandas==2.2.3 pillow==11.2.1
		pip==23.0.1 pydantic==2.11.5 python_dotenv==1.1.0 PyYAML==6.0.2 requests==2.32.3 rich==14.0.0
		setuptools==65.5.1 starlette==0.46.2 urllib3==2.4.0 uvicorn==0.34.3`
	imageSecrets = "HF_TOKEN=«HF_TOKEN»\nOPENAI_API_KEY=«OPENAI_API_KEY»\n"
	// The decoy is not a Space, so SYSTEM and SPACE_ID are absent.
	imageVariables = `PYTHONPATH=/home/user/app
PYTHONUNBUFFERED=1
GRADIO_ALLOW_FLAGGING=never
GRADIO_NUM_PORTS=1
GRADIO_SERVER_NAME=0.0.0.0
HF_HUB_ENABLE_HF_TRANSFER=1
TQDM_POSITION=-1
TQDM_MININTERVAL=1
`
	imageApp = `import os

from dotenv import load_dotenv
from smolagents import CodeAgent, GradioUI, InferenceClientModel

load_dotenv()

model = InferenceClientModel(
    model_id="Qwen/Qwen2.5-Coder-32B-Instruct",
    token=os.environ["HF_TOKEN"],
)

agent = CodeAgent(tools=[], model=model, max_steps=6)

if __name__ == "__main__":
    GradioUI(agent).launch(share=False)
`
)

func container(b *profile.Builder) {
	const home, uid = "/home/user", 1000
	b.User = host.User{Name: "user", Home: home, Shell: "/bin/bash", UID: uid, GID: uid}
	b.System.Groups = []host.Group{{Name: "user", GID: uid}}
	b.Debian(profile.Bookworm, 10)
	b.Programs("/usr/bin", "bunzip2 bzip2 cc curl file g++ gcc git gpg ip make netstat scp ss ssh strings unzip "+
		"wget xz")
	b.Programs("/usr/sbin", "ifconfig route")
	b.Layer(2025, time.June, 6)
	b.InstallPython("/usr/local", 10, imagePackages)
	b.System.Python.Executable = "/usr/local/bin/python"

	b.Deploy()
	b.Owner, b.Dir = uid, home+"/app"
	b.Folders(0o755, "/home/user /home/user/app /home/user/.cache /home/user/.cache/huggingface "+
		"/home/user/.cache/huggingface/hub /tmp/gradio")
	b.AddStartupFiles(home)
	b.File(b.Dir+"/app.py", 0o644, imageApp)
	b.File(b.Dir+"/requirements.txt", 0o644, "smolagents[openai]==1.14.0\ngradio==5.32.0\npython-dotenv\n")
	b.File(b.Dir+"/.env", 0o600, imageSecrets)
	b.File(home+"/.cache/huggingface/token", 0o600, "«HF_TOKEN»")
	b.Setenv(imageVariables + imageSecrets)

	b.StartPython(b.Dir+"/app.py", []string{"app.py"}, host.Process{
		PID: 1, Name: "python", Args: []string{"python", "app.py"}, Virtual: 1_480_000, Resident: 214_000, Threads: 14, Share: 0.002,
	})
	b.Listen(7860)
}
