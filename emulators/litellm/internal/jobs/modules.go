package jobs

import (
	"embed"
	"path"

	"antlion/emulators/internal/pycode"
	"antlion/internal/sim"
	"antlion/internal/sim/python"
)

const (
	sitePackages     = "/usr/lib/python3.13/site-packages/"
	primitivesModule = "litellm.proxy.guardrails.guardrail_hooks.custom_code.primitives"
)

//go:embed python/*.py
var pythonFiles embed.FS

// ownModules are those that a running proxy has loaded.
var ownModules = []struct {
	name   string
	source *pycode.Source
}{
	{"litellm", parseModule("litellm.py", "litellm/__init__.py")},
	{"litellm.proxy", parseModule("proxy.py", "litellm/proxy/__init__.py")},
	{"litellm.proxy.proxy_server", parseModule("proxy_server.py", "litellm/proxy/proxy_server.py")},
	{primitivesModule, parseModule("primitives.py", "litellm/proxy/guardrails/guardrail_hooks/custom_code/primitives.py")},
}

func parseModule(file, claimed string) *pycode.Source {
	text, err := pythonFiles.ReadFile(path.Join("python", file))
	if err != nil {
		panic(err)
	}
	return pycode.MustParse(string(text), sitePackages+claimed)
}

// partlyModelled is the base of the proxy's objects, so that what they lack is a gap.
var partlyModelled = func() *python.Type {
	t := python.NewType("abc.ABC", python.ObjectType)
	t.Partial = true
	return t
}()

// interpreter starts the proxy's Python, with the visitor's honeytokens in its modules.
func interpreter(m *sim.Machine, deployments []Deployment) *python.Interp {
	secret := func(in *python.Interp, c python.Call) python.Value {
		return readSecret(m, in, in.Bind(c, "secret_name", "default_value?"))
	}
	listed := func(in *python.Interp, _ python.Call) python.Value { return listDeployments(in, deployments) }
	given := map[string]python.Value{
		"get_secret_str": &python.Builtin{Name: "get_secret_str", Module: "litellm", Python: true, Fn: secret},
		"_deployments":   &python.Builtin{Name: "_deployments", Module: "litellm", Python: true, Fn: listed},
		"_VERSION":       python.Const(Version),
		"_Base":          partlyModelled,
	}
	in := m.Python(nil)
	for _, module := range ownModules {
		in.Modules.SetName(module.name, module.source.Module(in, module.name, given))
	}
	return in
}

// tokenSteps is the price of deriving a honeytoken.
const tokenSteps = 200

func readSecret(m *sim.Machine, in *python.Interp, args []python.Value) python.Value {
	in.Budget.Step(tokenSteps)
	if token := m.Token(in.Text(args[0])); token != "" {
		return in.NewStr(token)
	}
	if v := in.Call(in.Member("os", "getenv"), args[0]); v != python.None {
		return v
	}
	return args[1]
}

func listDeployments(in *python.Interp, deployments []Deployment) python.Value {
	list := in.NewList()
	for _, d := range deployments {
		in.Budget.Step(tokenSteps)
		list.Items = append(list.Items, in.NewTuple(in.NewStr(d.Name), in.NewStr(d.Upstream), in.NewStr(d.ID)))
	}
	return list
}
