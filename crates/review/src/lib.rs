pub fn check_settings(_settings: &project::Settings) {}
