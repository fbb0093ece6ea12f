package reflection

import "antlion/internal/sim/python"

func fillImportlib(_ *python.Interp, m *python.Module) {
	ignore(m, "invalidate_caches")
	m.Functions(python.Natives{
		"import_module": importModule,
		"reload":        func(in *python.Interp, c python.Call) python.Value { return in.Bind(c, "module")[0] },
		"__import__": func(in *python.Interp, c python.Call) python.Value {
			return in.ImportTop(in.Name(in.Bind(c, "name", "...")[0]), "__import__")
		},
	})
}

func fillBootstrap(in *python.Interp, m *python.Module) {
	fillMachinery(in, m)
	fillImportUtilities(in, m)
	m.Functions(python.Natives{"_gcd_import": importModule})
}

func fillImp(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{"create_builtin": moduleFromSpec})
	ignore(m, "exec_builtin acquire_lock release_lock")
}

func fillPkgutil(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{"resolve_name": resolveName})
}

func fillPydoc(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{"locate": resolveName})
}

func fillMachinery(_ *python.Interp, m *python.Module) {
	for _, class := range []*python.Type{
		python.BuiltinImporterType, python.FrozenImporterType, python.ModuleSpecType, python.PathFinderType, python.SourceFileLoaderType,
	} {
		m.Classes(class)
	}
}

func fillImportUtilities(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"module_from_spec": moduleFromSpec,
		"find_spec": func(in *python.Interp, c python.Call) python.Value {
			name := in.Name(in.Bind(c, "name", "package?")[0])
			if !in.Explore && in.FindModule(in.Text(name)) == nil {
				return nil
			}
			return in.NewSpec(name)
		},
		"spec_from_loader": func(in *python.Interp, c python.Call) python.Value {
			return in.NewSpec(in.Name(in.Bind(c, "name", "loader", "...")[0]))
		},
		"spec_from_file_location": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "name", "location", "...")
			spec := in.NewSpec(in.Name(args[0]))
			spec.Dict.SetName("origin", args[1])
			return spec
		},
	})
}

func moduleFromSpec(in *python.Interp, c python.Call) python.Value {
	return in.ImportSpec(in.Bind(c, "spec")[0], "module_from_spec")
}

func importModule(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "name", "package?", "level?")
	name := in.Name(args[0])
	if len(name.Text) > 0 && name.Text[0] == '.' && python.Given(args[1]) {
		name = in.NewStr(in.Text(args[1]) + name.Text)
	}
	return in.Import(name, "import_module")
}

// resolveName follows "module.attribute" or "module:attribute".
func resolveName(in *python.Interp, c python.Call) python.Value {
	path := splitPath(in, in.Name(in.Bind(c, "name", "...")[0]), ".:")
	if len(path) == 0 {
		in.Raise(python.ValueError, "invalid format: ''")
	}
	return follow(in, in.Import(path[0], c.Name), path[1:], c.Name)
}
