const SHARPNESS = 3;

export default function ({ data, parentElement, setStateValue }) {
  const preview = parentElement.querySelector("img");
  const buttons = parentElement.querySelectorAll("button");
  let current = true;

  async function render(format) {
    // Streamlit fetches plotly.js once a chart is on the page.
    while (!window.Plotly) await new Promise(done => setTimeout(done, 50));
    const figure = JSON.parse(data.figure);
    const { width, height } = figure.layout;
    return Plotly.toImage(figure, { format, width, height, scale: format === "png" ? SHARPNESS : 1 });
  }

  async function save(format) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await (await fetch(await render(format))).blob());
    link.download = `${data.name}.${format}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  // A click may also commit a field, so the picture is saved once the server has answered it.
  const waiting = (parentElement.kmWaiting ??= new Map());
  for (const [request, format] of waiting) {
    if (request <= data.answered && waiting.delete(request)) save(format);
  }
  for (const button of buttons) {
    button.onclick = () => {
      const request = Date.now();
      waiting.set(request, button.value);
      setStateValue("request", request);
    };
  }
  render("svg").then(picture => {
    if (current) Object.assign(preview, { src: picture, hidden: false });
  });
  return () => (current = false);
}
