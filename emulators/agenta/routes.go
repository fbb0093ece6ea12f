package agenta

import (
	"time"

	"antlion/emulators/internal/fastapi"
)

// databasePace is the usual time of a route that asks PostgreSQL.
const databasePace = 18 * time.Millisecond

func (p *platform) routes() []fastapi.Route {
	const assets = apiPrefix + "/docs"
	docs := fastapi.SwaggerUI{Title: "FastAPI", Root: apiPrefix, Assets: assets, Icon: assets + "/favicon.png"}
	info := fastapi.Info{Title: "FastAPI", Version: "0.1.0", Server: apiPrefix}
	routes := []fastapi.Route{
		{Methods: "HEAD, GET", Path: "/openapi.json", Hidden: true, Handle: p.api.OpenAPI(info)},
		{Methods: "HEAD, GET", Path: "/docs", Hidden: true, Handle: docs.Handler()},
		{Methods: "GET", Path: "/health", AnySlash: true, Name: "health_check", Handle: fastapi.Static(fastapi.TypeJSON, `{"status":"ok"}`)},
	}
	for _, name := range []string{"swagger-ui.css", "swagger-ui-bundle.js", "favicon.png"} {
		routes = append(routes, fastapi.Route{Methods: "HEAD, GET", Path: "/docs/" + name, Hidden: true, Handle: fastapi.SwaggerAsset(name)})
	}
	for _, r := range p.routesWithAnySlash() {
		r.AnySlash, r.Pace = true, databasePace
		routes = append(routes, r)
	}
	return append(routes, []fastapi.Route{
		{Methods: "GET", Path: "/vault/v1/secrets", Tag: "Vault", Name: "list_secrets", Pace: databasePace, Handle: p.listSecrets},
		{Methods: "GET", Path: "/vault/v1/secrets/{secret_id}", Tag: "Vault", Name: "read_secret", Pace: databasePace, Handle: p.readSecret},
		{
			Methods: "GET", Path: "/preview/evaluators/", Tag: "Evals", Name: "query_evaluators", Pace: databasePace,
			Handle: fastapi.Static(fastapi.TypeJSON, `{"count":0,"evaluator":[]}`),
		},
	}...)
}

func (p *platform) routesWithAnySlash() []fastapi.Route {
	const config, tag = "/evaluators/configs/{evaluator_config_id}", "Evaluators"
	return []fastapi.Route{
		{Methods: "GET", Path: "/permissions/verify", Tag: "Access Control", Name: "verify_permissions", Handle: verifyPermissions},
		{Methods: "GET", Path: "/projects", Tag: "Scopes", Name: "get_projects", Handle: p.listProjects},
		{Methods: "GET", Path: "/profile", Name: "user_profile", Handle: p.profile},
		{Methods: "GET", Path: "/organizations", Tag: "Organization", Name: "list_organizations", Handle: p.listOrganizations},
		{Methods: "GET", Path: "/workspaces", Tag: "Workspace", Name: "get_workspace", Handle: p.listWorkspaces},

		{Methods: "GET", Path: "/keys", Tag: "Api Keys", Name: "list_api_keys", Handle: p.listKeys},
		{Methods: "POST", Path: "/keys", Tag: "Api Keys", Name: "create_api_key", Handle: p.createKey},
		{Methods: "DELETE", Path: "/keys/{key_prefix}", Tag: "Api Keys", Name: "delete_api_key", Handle: p.deleteKey},

		{Methods: "POST", Path: "/apps", Tag: "Apps", Name: "create_app", Body: newApp, Handle: p.apps.handler(createApp)},
		{Methods: "GET", Path: "/apps", Tag: "Apps", Name: "list_apps", Handle: p.apps.handler(listApps)},
		{Methods: "PATCH", Path: "/apps/{app_id}", Tag: "Apps", Name: "update_app", Body: appUpdate, Handle: p.apps.handler(renameApp)},
		{Methods: "DELETE", Path: "/apps/{app_id}", Tag: "Apps", Name: "remove_app", Handle: p.apps.handler(removeApp)},

		{Methods: "GET", Path: "/evaluators", Tag: tag, Name: "get_evaluators_endpoint", Handle: listEvaluators()},
		{Methods: "POST", Path: "/evaluators/map", Tag: tag, Name: "evaluator_data_map", Body: mappingInput, Handle: mapTrace},
		{
			Methods: "POST", Path: "/evaluators/{evaluator_key}/run", Tag: tag, Name: "evaluator_run",
			Capture: captureRun, Body: evaluatorInput, Handle: p.runEvaluator,
		},
		{
			Methods: "GET", Path: "/evaluators/configs", Tag: tag, Name: "get_evaluator_configs",
			Query: []string{"app_id"}, Handle: p.configs.handler(p.listConfigs),
		},
		{
			Methods: "POST", Path: "/evaluators/configs", Tag: tag, Name: "create_new_evaluator_config",
			Capture: captureConfig, Body: newConfig, Handle: p.configs.handler(p.createConfig),
		},
		{Methods: "GET", Path: config, Tag: tag, Name: "get_evaluator_config", Handle: p.configs.handler(p.readConfig)},
		{
			Methods: "PUT", Path: config, Tag: tag, Name: "update_evaluator_config",
			Capture: captureConfig, Body: configUpdate, Handle: p.configs.handler(p.updateConfig),
		},
		{Methods: "DELETE", Path: config, Tag: tag, Name: "delete_evaluator_config", Handle: p.configs.handler(deleteConfig)},
	}
}
