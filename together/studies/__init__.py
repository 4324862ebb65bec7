"""The test on an uploaded file of many individuals, which is no part of a history."""
