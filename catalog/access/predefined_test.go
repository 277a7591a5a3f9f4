package access

import "testing"

func TestAnOlderRoleNamedAuroraConnectGainsNothing(t *testing.T) {
	const older, member RoleID = 16384, 16385
	policy, err := Load(map[string][]byte{
		"role/16384": []byte(`{"id": 16384, "name": "aurora_connect", "inherit": true}`),
		"role/16385": []byte(`{"id": 16385, "name": "ann", "inherit": true, "member_of": [{"group": 16384, "grantor": 10}]}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	if found, _ := policy.Lookup("aurora_connect"); found.ID != older || policy.HasRightsOf(member, ConnectOut) || policy.Name(ConnectOut) != "pg_aurora_connect" {
		t.Errorf("the name is that of %+v, and the predefined role is %s", found, policy.Name(ConnectOut))
	}
	draft := policy.Edit(As(BootstrapSuperuser), nil)
	if err := draft.RenameRole(older, "ours"); err != nil || draft.Name(ConnectOut) != "aurora_connect" || draft.HasRightsOf(member, ConnectOut) {
		t.Errorf("after the renaming (%v), the predefined role is %s", err, draft.Name(ConnectOut))
	}
	if Initial.Name(ConnectOut) != "aurora_connect" {
		t.Error("the initial policy has been changed")
	}
}
