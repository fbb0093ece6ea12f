package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"antlion/internal/sim/effect"
)

func runGit(p *process) {
	switch o, _ := p.getopt("b|branch= depth= C= c= q|quiet recursive version"); {
	case o.has("version"):
		p.println("git version 2.47.3")
	case len(o.operands) < 2 || o.operands[0] != "clone":
		if len(o.operands) > 1 && strings.Contains(o.operands[1], "://") {
			p.cause(effect.Request, o.operands[1])
		}
		p.failBare(128, "fatal: not a git repository (or any of the parent directories): .git\n")
	default:
		url, folder := o.operands[1], strings.TrimSuffix(path.Base(o.operands[1]), ".git")
		if len(o.operands) > 2 {
			folder = o.operands[2]
		}
		p.cause(effect.Download, url)
		if err := p.Host.Mkdir(p.lookup(folder), 0o755); err != nil {
			fmt.Fprintf(p.stderr, "fatal: could not create work tree dir '%s': %v\n", folder, err)
			p.status = 128
		} else if !o.has("q") {
			fmt.Fprintf(p.stderr, "Cloning into '%s'...\n", folder)
		}
	}
}

// wantedPackages reports what an install command asks for. A name is reported as "pip:name".
func (p *process) wantedPackages(operands []string) []string {
	for _, name := range operands {
		if p.Budget.Step(requestSteps); !strings.Contains(name, "://") {
			name = strings.TrimSuffix(strings.TrimSuffix(p.name, "3"), "-get") + ":" + name
		}
		p.cause(effect.Download, strings.TrimPrefix(name, "git+"))
	}
	return operands
}

func runPip(p *process) {
	o, _ := p.getopt("i|index-url|extra-index-url|f|find-links= trusted-host= r|requirement= t|target= " +
		"q|quiet U|upgrade V|version format= user no-cache-dir break-system-packages")
	switch {
	case o.has("V"):
		p.Budget.Step(requestSteps)
		library := p.Host.System.Library
		p.printf("pip %s from %s/site-packages/pip (python %s)\n", p.Host.PackageVersion("pip"), library, strings.TrimPrefix(path.Base(library), "python"))
	case len(o.operands) > 0 && (o.operands[0] == "list" || o.operands[0] == "freeze"):
		p.listPackages(o.operands[0] == "freeze" || o.value("format") == "freeze")
	case len(o.operands) == 0 || o.operands[0] != "install" && o.operands[0] != "download":
		p.gap(strings.Join(o.operands[:min(1, len(o.operands))], ""))
	default:
		if o.has("q") {
			p.stdout = p.device("/dev/null")
		}
		p.wantedPackages(append(o.values("i"), o.values("r")...))
		var done []string
		for _, wanted := range p.wantedPackages(o.operands[1:]) {
			name, version, _ := strings.Cut(path.Base(wanted), "==")
			done = append(done, name+"-"+cmp.Or(version, "1.0.2"))
			p.printf("Collecting %s\n  Downloading %s-py3-none-any.whl (24 kB)\n", wanted, done[len(done)-1])
		}
		if len(done) > 0 {
			p.println("Successfully installed " + strings.Join(done, " "))
		}
	}
}

func (p *process) listPackages(frozen bool) {
	p.Budget.Step(requestSteps)
	packages := p.Host.Packages()
	nameWidth, versionWidth := len("Package"), len("Version")
	for _, each := range packages {
		nameWidth, versionWidth = max(nameWidth, len(each.Name)), max(versionWidth, len(each.Version))
	}
	if !frozen {
		p.printf("%-*s Version\n%s %s\n", nameWidth, "Package", strings.Repeat("-", nameWidth), strings.Repeat("-", versionWidth))
	}
	for _, each := range packages {
		if !frozen {
			p.printf("%-*s %s\n", nameWidth, each.Name, each.Version)
		} else if each.Name != "pip" {
			p.printf("%s==%s\n", each.Name, each.Version)
		}
	}
}

func runPackageManager(p *process) {
	o, _ := p.getopt("y|yes q|quiet f o= U no-cache no-install-recommends update")
	switch {
	case len(o.operands) == 0 || !slices.Contains([]string{"install", "add", "update"}, o.operands[0]):
		p.gap(strings.Join(o.operands[:min(1, len(o.operands))], ""))
	case p.Host.User.UID != 0:
		p.wantedPackages(o.operands[1:])
		p.failBare(100, "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)\n")
	case p.name == "apk":
		for i, name := range p.wantedPackages(o.operands[1:]) {
			p.printf("(%d/%d) Installing %s\n", i+1, len(o.operands)-1, name)
			p.installProgram(name)
		}
		p.printf("OK: 212 MiB in %d packages\n", 57+len(o.operands))
	default:
		p.println("Reading package lists...")
		for _, name := range p.wantedPackages(o.operands[1:]) {
			p.printf("Selecting previously unselected package %s.\nUnpacking %[1]s ...\nSetting up %[1]s ...\n", name)
			p.installProgram(name)
		}
	}
}

// installProgram puts a package's program on the PATH, so that "apk add curl && curl" works.
func (p *process) installProgram(name string) {
	if strings.HasPrefix(name, "netcat") {
		name = "nc"
	}
	if _, err := p.sh.lookPath(p.Host, name); err == nil || strings.Contains(name, "/") {
		return
	}
	file := p.lookup("/usr/bin/" + name)
	if err := cmp.Or(p.Host.SaveDownload(file, []byte("\x7fELF\x02\x01\x01")), p.Host.Chmod(file, 0o755)); err != nil {
		p.fail("%s: %v", name, err)
	}
}
