"""The one kind of background work: a row, done in short turns that go round the owners."""
