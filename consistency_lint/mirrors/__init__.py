"""How two things that no rule ties together are seen to mirror each other: groups, structs and tables alike."""
