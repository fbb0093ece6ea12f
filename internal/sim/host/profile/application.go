package profile

import (
	"strings"

	"antlion/internal/sim/host"
)

// StartPython runs script as the process p. argv is what the script sees.
func (b *Builder) StartPython(script string, argv []string, p host.Process) {
	b.System.Python.Script, b.System.Python.Argv = script, argv
	if p.Args == nil {
		p.Args = append([]string{b.System.Python.Executable}, argv...)
	}
	b.Run(p)
}

// AWSRegion differs between installs.
func (b *Builder) AWSRegion() string {
	return pick(b, "region", []string{"us-east-1", "us-east-2", "us-west-2", "eu-west-1", "eu-central-1", "ap-southeast-1"})
}

// AddAWSCredentials puts honeytokens in the user's .aws folder.
func (b *Builder) AddAWSCredentials() {
	folder := b.User.Home + "/.aws"
	b.File(folder+"/credentials", 0o600, "[default]\naws_access_key_id = «AWS_ACCESS_KEY_ID»\n"+
		"aws_secret_access_key = «AWS_SECRET_ACCESS_KEY»\n")
	b.File(folder+"/config", 0o600, "[default]\nregion = "+b.AWSRegion()+"\noutput = json\n")
}

// OneALine turns a list of packages into a requirements file.
func OneALine(words string) string { return strings.Join(strings.Fields(words), "\n") + "\n" }

// plain is the official Python image, running a script.
func plain(b *Builder) {
	b.Debian(Bookworm, 12)
	b.InstallPython("/usr/local", 12, "pip==25.0.1")
	b.Deploy()
	b.Dir = "/app"
	b.File("/app/main.py", 0o644, "from server import serve\n\nserve()\n")
	b.StartPython("/app/main.py", []string{"main.py"}, host.Process{
		PID: 1, Name: "python3.12", Virtual: 48_000, Resident: 31_000, Threads: 1, Share: 0.001,
	})
}
