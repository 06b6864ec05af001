"""Groups that mirror each other with no rule: an original, and its binding or its copy in a shader."""
