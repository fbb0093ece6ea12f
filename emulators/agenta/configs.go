package agenta

import (
	"cmp"
	"time"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

var (
	newConfig = &fastapi.Model{Name: "NewEvaluatorConfig", Fields: []fastapi.Field{
		{Name: "app_id", Type: fastapi.String, Required: true},
		{Name: "name", Type: fastapi.String, Required: true},
		{Name: "evaluator_key", Type: fastapi.String, Required: true},
		{Name: "settings_values", Type: fastapi.Dict, Required: true},
	}}
	configUpdate = &fastapi.Model{Name: "UpdateEvaluatorConfig", Fields: []fastapi.Field{
		{Name: "name", Type: fastapi.String, Nullable: true},
		{Name: "evaluator_key", Type: fastapi.String, Nullable: true},
		{Name: "settings_values", Type: fastapi.Dict, Required: true, Nullable: true},
	}}
)

func (p *platform) installedConfigs() []entry {
	exact := p.installed("Exact Match", "auto_exact_match", 61_207*time.Microsecond)
	containsJSON := p.installed("Contains JSON", "auto_contains_json", 68_935*time.Microsecond)
	exact.Settings, containsJSON.Settings = `{"correct_answer_key":"correct_answer"}`, "{}"
	return []entry{exact, containsJSON}
}

func (p *platform) encodeConfig(e entry, settings any) []byte {
	return fastapi.Encode(pyjson.Obj("id", e.ID.String(), "name", e.Name, "project_id", p.scopeID("project"),
		"evaluator_key", e.Type, "settings_values", settings,
		"created_at", pythonTime(e.Created), "updated_at", pythonTime(e.Updated)))
}

func (p *platform) showConfig(e entry) []byte {
	if len(e.shown) > 0 {
		return e.shown
	}
	return p.encodeConfig(e, pyjson.Raw(e.Settings))
}

// findApp fails alike for an unknown app and a broken store: both are the 500.
func (p *platform) findApp(c *fastapi.Context, id string) (entry, bool) {
	apps, err := p.apps.view(c)
	if err != nil {
		return entry{}, false
	}
	return apps.find(id)
}

// listConfigs gives the whole project's, whichever app is named.
func (p *platform) listConfigs(c *fastapi.Context, configs view) *fastapi.Response {
	id, _ := c.QueryParam("app_id")
	if _, ok := p.findApp(c, id); !ok {
		return fastapi.InternalError()
	}
	return joined(lists.Map(configs.entries, p.showConfig))
}

func (p *platform) createConfig(c *fastapi.Context, configs view) *fastapi.Response {
	body := c.Fields()
	app, ok := p.findApp(c, body.Text("app_id"))
	if !ok {
		return fastapi.InternalError()
	}
	return p.putConfig(c, configs, newEntry(c, body.Text("name")+" ("+app.Name+")", body.Text("evaluator_key")))
}

func (p *platform) updateConfig(c *fastapi.Context, configs view) *fastapi.Response {
	e, ok := configs.find(c.Param("evaluator_config_id"))
	if !ok {
		return fastapi.InternalError()
	}
	e.Name, e.Type = cmp.Or(c.Fields().Text("name"), e.Name), cmp.Or(c.Fields().Text("evaluator_key"), e.Type)
	e.Updated = c.Exchange.Time()
	return p.putConfig(c, configs, e)
}

func (p *platform) putConfig(c *fastapi.Context, configs view, e entry) *fastapi.Response {
	e.Settings, e.shown = "", p.encodeConfig(e, c.Fields().Get("settings_values"))
	return configs.put(e, fastapi.Encoded(e.shown))
}

func (p *platform) readConfig(c *fastapi.Context, configs view) *fastapi.Response {
	e, ok := configs.find(c.Param("evaluator_config_id"))
	if !ok {
		return fastapi.InternalError()
	}
	return fastapi.Encoded(p.showConfig(e))
}

func deleteConfig(c *fastapi.Context, configs view) *fastapi.Response {
	e, ok := configs.find(c.Param("evaluator_config_id"))
	if !ok {
		return fastapi.InternalError()
	}
	return configs.remove(e, true)
}
