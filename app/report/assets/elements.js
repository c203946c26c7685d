// Corpus text reaches the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const formats = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);
const written = (number, digits = 0) => formats[digits].format(number);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const chip = (text, kind = "") => element("span", { className: `chip ${kind}` }, text);

function press(button) {
  for (const other of button.parentNode.children) other.ariaPressed = other === button;
}

// Buttons of which one is pressed. Each option has a label, and may have a class.
function choice(holder, options, onChoose) {
  holder.replaceChildren(
    ...options.map((option, at) => {
      const properties = { className: `chip ${option.className ?? ""}`, ariaPressed: at === 0 };
      const button = element("button", properties, option.label);
      button.onclick = () => {
        press(button);
        onChoose(option);
      };
      return button;
    }),
  );
}
