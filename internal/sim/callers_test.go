package sim

import (
	"go/ast"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/internal/testkit/slow"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

var (
	interpreterTrees = regexp.MustCompile(
		`^(antlion/internal/(classify|sim)|github.com/alecthomas/chroma|mvdan.cc/sh)(/|$)`)
	// plainPackages lie in those trees, but read no text as code or prose.
	plainPackages = regexp.MustCompile(`^antlion/internal/classify/(audit|indicator|signature|taxonomy)$`)
)

// isInterpreter reports whether a package's functions are for workers alone.
func isInterpreter(path string) bool {
	return interpreterTrees.MatchString(path) && !plainPackages.MatchString(path)
}

// harmless is what the rest of the program may use all the same, since it interprets nothing.
// It is a list of what is safe, so a new use fails until someone looks.
var harmless = []string{
	"jobs.IsLanguage", // looks in the table of a bait's languages, and calls none
}

func TestOnlyJobsInterpretAVisitorsText(t *testing.T) {
	slow.Test(t)
	g := loadGraph(t)
	for name, path := range g.interpreters(g.uses) {
		t.Errorf("%s can run outside a worker: %s", name, path)
	}
	// The same search must find the interpreters once it enters the jobs, or it shows nothing.
	found := g.interpreters(g.uses, g.usesInJobs)
	for _, name := range strings.Fields(`classify.Analyze classify.Scan classify.LooksLikeCode classify.ReadRequest
		pysyntax.Parse sim.Machine.Shell chroma.MustNewLexer`) {
		if found[name] == "" {
			t.Errorf("the search misses %s", name)
		}
	}
}

// edges lead from a declaration to whatever it names. Naming counts as calling, so a function value is no way round.
type edges map[types.Object][]types.Object

type graph struct {
	// roots are main, every init, and what other modules can import.
	roots            []types.Object
	uses, usesInJobs edges
	// interfaceMethods has the names by which a method may be called without being named.
	interfaceMethods map[string]bool
}

func loadGraph(t *testing.T) *graph {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, "antlion/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the module: %v", err)
	}
	g := &graph{uses: edges{}, usesInJobs: edges{}, interfaceMethods: map[string]bool{}}
	for _, p := range loaded {
		_, _ = os.ReadDir(p.Dir) // or else go test would answer from its cache after a file is added
		if isInterpreter(p.PkgPath) {
			continue
		}
		for _, file := range p.Syntax {
			ast.Inspect(file, func(n ast.Node) bool {
				names := declaredBy(n)
				for _, name := range names {
					g.declare(p, p.TypesInfo.Defs[name], n)
				}
				return names == nil
			})
		}
	}
	return g
}

func declaredBy(n ast.Node) []*ast.Ident {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return []*ast.Ident{n.Name}
	case *ast.TypeSpec:
		return []*ast.Ident{n.Name}
	case *ast.ValueSpec:
		return n.Names
	}
	return nil
}

func (g *graph) declare(p *packages.Package, declared types.Object, declaration ast.Node) {
	public := declared.Exported() && !strings.Contains(p.PkgPath, "/internal/")
	if public || slices.Contains([]string{"main", "init", "_"}, declared.Name()) {
		g.roots = append(g.roots, declared)
	}
	var inJob ast.Node
	ast.Inspect(declaration, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			if f := typeutil.StaticCallee(p.TypesInfo, n); f != nil && definesJob(f) {
				inJob = n.Args[1] // its check, the next argument, runs outside the worker
			}
		case *ast.InterfaceType:
			for method := range p.TypesInfo.TypeOf(n).(*types.Interface).Methods() {
				g.interfaceMethods[method.Name()] = true
			}
		case *ast.Ident:
			used, into := p.TypesInfo.Uses[n], g.uses
			if inJob != nil && inJob.Pos() <= n.Pos() && n.Pos() < inJob.End() {
				into = g.usesInJobs
			}
			if f, ok := used.(*types.Func); ok {
				used = f.Origin()
			}
			_, isFunc := used.(*types.Func)
			if used != nil && used.Pkg() != nil && (isFunc || used.Parent() == used.Pkg().Scope()) {
				into[declared] = append(into[declared], used)
			}
		}
		return true
	})
}

func definesJob(f *types.Func) bool {
	return f.FullName() == "antlion/internal/worker.NewJob" || f.FullName() == "antlion/internal/worker/sandbox.NewProgram"
}

// interpreters returns those that can be reached from the roots, each with a way there.
func (g *graph) interpreters(along ...edges) map[string]string {
	found, paths := map[string]string{}, map[types.Object]string{}
	queue := slices.Clone(g.roots)
	for _, root := range queue {
		paths[root] = nameOf(root)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		next := g.hiddenMethods(from)
		for _, e := range along {
			next = append(next, e[from]...)
		}
		for _, to := range next {
			switch path := paths[from] + " > " + nameOf(to); {
			case slices.Contains(harmless, nameOf(to)):
			case to.Pkg().Name() == "profile" && to.Name() != "Boot" && to.Name() != "Restore":
				// It builds an image, from the install's secret and a persona's constants.
			case interprets(from, to):
				found[nameOf(to)] = path
			case paths[to] == "":
				paths[to], queue = path, append(queue, to)
			}
		}
	}
	return found
}

// hiddenMethods returns those of a type that an interface or a template may call.
func (g *graph) hiddenMethods(o types.Object) (methods []types.Object) {
	named, ok := o.Type().(*types.Named)
	if !ok || named.Obj() != o || isInterpreter(o.Pkg().Path()) {
		return nil
	}
	for m := range named.Methods() {
		if m.Exported() || g.interfaceMethods[m.Name()] {
			methods = append(methods, m)
		}
	}
	return methods
}

// interprets also counts the patterns of a persona's jobs, which are there to be matched on code and prose.
func interprets(from, to types.Object) bool {
	switch to.(type) {
	case *types.Func, *types.Var:
		path := to.Pkg().Path()
		return isInterpreter(path) ||
			strings.HasSuffix(from.Pkg().Path(), "/jobs") && strings.HasSuffix(path, "regexp")
	}
	return false
}

// nameOf returns package.Name or package.Type.Method.
func nameOf(o types.Object) string {
	if f, ok := o.(*types.Func); ok && f.Signature().Recv() != nil {
		receiver := types.TypeString(f.Signature().Recv().Type(), (*types.Package).Name)
		return strings.TrimPrefix(receiver, "*") + "." + o.Name()
	}
	return o.Pkg().Name() + "." + o.Name()
}
