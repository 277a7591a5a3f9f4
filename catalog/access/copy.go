package access

// WithCopy returns a policy in which a new object has the owner and the grants of another.
func (p *Policy) WithCopy(original, copied Object) *Policy {
	d, permissions := p.Edit(Identity{}, nil), p.Permissions(original).clone()
	permissions.Object = copied
	d.put(permissions)
	return d.Policy
}
