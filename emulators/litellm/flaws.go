package litellm

import "antlion/emulators/internal/fastapi"

func (p *proxy) flawRoutes() []fastapi.Route { return nil }
