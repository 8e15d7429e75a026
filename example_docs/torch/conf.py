project = "PyTorch compiler"
extensions = ["myst_parser", "sphinx_configdoc"]
html_theme = "pydata_sphinx_theme"
html_title = project
html_sidebars = {"**": []}

configdoc_namespace = "torch.compiler.config"
configdoc_components = {
    "TorchDynamo": ["torch._dynamo"],
    "TorchInductor": ["torch._inductor"],
    "AOTAutograd": ["torch._functorch"],
}
configdoc_source_url = "https://github.com/pytorch/pytorch/blob/v2.13.0/{path}#L{line}"
