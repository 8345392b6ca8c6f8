"""Numbers that describe a sound. A descriptor set is one module and one entry in `registry.DESCRIPTOR_SETS`."""
