package litellm

import (
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

const (
	guardrailKind = "guardrail"
	// maxGuardrails is how many one visitor keeps. A new one pushes the oldest out.
	maxGuardrails = 16
	// maxGuardrailBytes bounds one stored guardrail, as JSON.
	maxGuardrailBytes = 64 << 10
)

func guardrailRequest(verb string) *fastapi.Model {
	params := &fastapi.Model{Name: "LitellmParams", Fields: []fastapi.Field{
		{Name: "default_on", Type: fastapi.Boolean, Nullable: true},
		{Name: "custom_code", Type: fastapi.String, Nullable: true},
		{Name: "guardrail", Type: fastapi.String, Required: true},
		{Name: "mode", Type: fastapi.Any, Required: true},
	}}
	return &fastapi.Model{Name: verb + "GuardrailRequest", Fields: []fastapi.Field{
		{Name: "guardrail", Type: fastapi.Dict, Required: true, Model: &fastapi.Model{Name: "Guardrail", Fields: []fastapi.Field{
			{Name: "guardrail_name", Type: fastapi.String, Required: true},
			{Name: "litellm_params", Type: fastapi.Dict, Required: true, Model: params},
			{Name: "guardrail_info", Type: fastapi.Dict, Nullable: true},
		}}},
	}}
}

var patchGuardrailRequest = &fastapi.Model{Name: "PatchGuardrailRequest", Fields: []fastapi.Field{
	{Name: "guardrail_name", Type: fastapi.String, Nullable: true},
	{Name: "litellm_params", Type: fastapi.Dict, Nullable: true},
	{Name: "guardrail_info", Type: fastapi.Dict, Nullable: true},
}}

// A storedGuardrail is a row of the proxy's database.
type storedGuardrail struct {
	id, name         string
	params, info     pyjson.Object
	created, updated string
}

func (g storedGuardrail) row() pyjson.Object {
	var info any
	if len(g.info) > 0 {
		info = g.info
	}
	return pyjson.Obj("guardrail_id", g.id, "guardrail_name", g.name, "litellm_params", g.params,
		"guardrail_info", info, "created_at", g.created, "updated_at", g.updated)
}

func (g storedGuardrail) listed() pyjson.Object {
	return append(g.row(), pyjson.Obj("guardrail_definition_location", "db")...)
}

// storedGuardrails returns the visitor's own, oldest first.
func (p *proxy) storedGuardrails(c *fastapi.Context) ([]storedGuardrail, error) {
	rows, err := p.guardrailsOf(c).where(func(pyjson.Object) bool { return true })
	return lists.Map(rows, func(row pyjson.Object) storedGuardrail {
		return storedGuardrail{
			id: row.Text("guardrail_id"), name: row.Text("guardrail_name"), params: row.Object("litellm_params"),
			info: row.Object("guardrail_info"), created: row.Text("created_at"), updated: row.Text("updated_at"),
		}
	}), err
}

func (p *proxy) guardrailsOf(c *fastapi.Context) table {
	t := p.table(c, guardrailKind, c.Exchange.Visitor())
	t.maxRow, t.masked = maxGuardrailBytes, nil // only this visitor sees them
	return t
}

func (p *proxy) listGuardrails(c *fastapi.Context) *fastapi.Response {
	list, err := p.storedGuardrails(c)
	if err != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(pyjson.Obj("guardrails", fastapi.Array(lists.Map(list, storedGuardrail.listed))))
}

// withGuardrail finds the guardrail that the path names.
func (p *proxy) withGuardrail(handle func(*fastapi.Context, storedGuardrail) *fastapi.Response) fastapi.Handler {
	return func(c *fastapi.Context) *fastapi.Response {
		list, err := p.storedGuardrails(c)
		if err != nil {
			return fastapi.InternalError()
		}
		id := c.Param("guardrail_id")
		if i := slices.IndexFunc(list, func(g storedGuardrail) bool { return g.id == id }); i >= 0 {
			return handle(c, list[i])
		}
		return fastapi.Detail(http.StatusNotFound, "Guardrail with ID "+id+" not found")
	}
}

func showGuardrail(_ *fastapi.Context, g storedGuardrail) *fastapi.Response {
	return fastapi.OK(g.listed())
}

func (p *proxy) createGuardrail(c *fastapi.Context) *fastapi.Response {
	response := p.updateGuardrail(c, storedGuardrail{id: uuid.NewString(), created: prismaTime(c.Exchange.Time())})
	list, err := p.storedGuardrails(c)
	for _, old := range list[:max(0, len(list)-maxGuardrails)] {
		err = errors.Join(err, p.guardrailsOf(c).delete(old.id))
	}
	if err != nil {
		return fastapi.InternalError()
	}
	return response
}

func (p *proxy) updateGuardrail(c *fastapi.Context, g storedGuardrail) *fastapi.Response {
	sent := c.Fields().Object("guardrail")
	g.name, g.params, g.info = sent.Text("guardrail_name"), sent.Object("litellm_params"), sent.Object("guardrail_info")
	return p.saveGuardrail(c, g)
}

func (p *proxy) patchGuardrail(c *fastapi.Context, g storedGuardrail) *fastapi.Response {
	sent := c.Fields()
	if name, ok := sent.Get("guardrail_name").(string); ok {
		g.name = name
	}
	if info, ok := sent.Get("guardrail_info").(pyjson.Object); ok {
		g.info = info
	}
	changed := sent.Object("litellm_params")
	names := make(map[string]bool, len(changed))
	for _, member := range changed {
		names[member.Key] = true
	}
	g.params = append(slices.DeleteFunc(g.params, func(m pyjson.Member) bool { return names[m.Key] }), changed...)
	return p.saveGuardrail(c, g)
}

// saveGuardrail stores the row and then runs the code's top level, whose failure LiteLLM only logs.
func (p *proxy) saveGuardrail(c *fastapi.Context, g storedGuardrail) *fastapi.Response {
	g.updated = prismaTime(c.Exchange.Time())
	if p.guardrailsOf(c).put(g.id, g.row()) != nil {
		return fastapi.InternalError()
	}
	p.runStored(c, []storedGuardrail{g}, jobs.Guardrails{})
	return fastapi.OK(g.row())
}

func (p *proxy) deleteGuardrail(c *fastapi.Context, g storedGuardrail) *fastapi.Response {
	if p.guardrailsOf(c).delete(g.id) != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(pyjson.Obj("message", "Guardrail "+g.id+" deleted successfully"))
}
