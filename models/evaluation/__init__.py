"""How well a method names future adopters: the questions, the baselines and the measures."""
