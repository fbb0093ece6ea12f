package agenta

import (
	"net/http"
	"slices"
	"time"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

const defaultApp = "support-bot"

var (
	appName   = fastapi.Field{Name: "app_name", Type: fastapi.String, Required: true}
	appUpdate = &fastapi.Model{Name: "UpdateApp", Fields: []fastapi.Field{appName}}
	newApp    = &fastapi.Model{Name: "CreateApp", Fields: []fastapi.Field{
		appName,
		{Name: "template_key", Type: fastapi.String, Nullable: true},
		{Name: "project_id", Type: fastapi.String, Nullable: true},
		{Name: "workspace_id", Type: fastapi.String, Nullable: true},
	}}

	// appTypes are by template key.
	appTypes = map[string]string{"": "custom", "CUSTOM": "custom", "SERVICE:chat": "chat", "SERVICE:completion": "completion"}
)

func (p *platform) installedApps(names []string) (apps []entry) {
	if len(names) == 0 {
		names = []string{defaultApp}
	}
	for _, name := range names {
		apps = append(apps, p.installed(name, "completion", time.Duration(p.keys.number("app "+name, uint64(30*24*time.Hour)))))
	}
	return apps
}

func listApps(c *fastapi.Context, apps view) *fastapi.Response {
	name, filtered := c.QueryParam("app_name")
	var list [][]byte
	for _, app := range apps.entries {
		var appType any
		if app.Type != "" {
			appType = app.Type
		}
		if !filtered || app.Name == name {
			more := pyjson.Obj("app_type", appType, "updated_at", pythonTime(app.Updated))
			list = append(list, fastapi.Encode(append(describeApp(app), more...)))
		}
	}
	return joined(list)
}

func describeApp(app entry) pyjson.Object {
	return pyjson.Obj("app_id", app.ID.String(), "app_name", app.Name)
}

func createApp(c *fastapi.Context, apps view) *fastapi.Response {
	app := newEntry(c, c.Fields().Text("app_name"), appTypes[c.Fields().Text("template_key")])
	if slices.ContainsFunc(apps.entries, func(e entry) bool { return e.Name == app.Name }) {
		return fastapi.Detail(http.StatusBadRequest, "App with the same name already exists")
	}
	return apps.put(app, fastapi.OK(describeApp(app)))
}

func renameApp(c *fastapi.Context, apps view) *fastapi.Response {
	app, ok := apps.find(c.Param("app_id"))
	if !ok {
		return noSuchApp(c)
	}
	app.Name, app.Updated = c.Fields().Text("app_name"), c.Exchange.Time()
	return apps.put(app, fastapi.OK(describeApp(app)))
}

func removeApp(c *fastapi.Context, apps view) *fastapi.Response {
	app, ok := apps.find(c.Param("app_id"))
	if !ok {
		return noSuchApp(c)
	}
	return apps.remove(app, nil)
}

func noSuchApp(c *fastapi.Context) *fastapi.Response {
	return fastapi.Detail(http.StatusNotFound, "No application with ID '"+c.Param("app_id")+"' found")
}
