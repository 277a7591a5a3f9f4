package translate

// Feed has moved.
type Feed = ConnectorPlan
